"""The penalised-likelihood engine behind the models with terms."""
