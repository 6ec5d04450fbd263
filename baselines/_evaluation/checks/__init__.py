"""What `offlang check` looks at: the installation, or the quality of some data."""
