"""From the text of `terms` to the variables and columns of a model."""
