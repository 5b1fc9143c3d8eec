"""What a fit can estimate, and how precisely."""
