"""Other systems' answers: reading them from files and saved models, and comparing them."""
