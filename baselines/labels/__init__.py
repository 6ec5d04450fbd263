"""What the cells of label columns mean: their classes, their hierarchy and the harmless one."""
