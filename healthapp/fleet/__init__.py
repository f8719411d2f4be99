"""Aircraft, components, and what each is judged by."""
