"""What a laptop runs in place of Azure."""
