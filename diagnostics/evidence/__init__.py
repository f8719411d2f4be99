"""The evidential reasoning (ER) rule: combining evidence, and the classifier built on it."""
