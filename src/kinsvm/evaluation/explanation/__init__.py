"""What drives a model, a prior or one prediction."""
