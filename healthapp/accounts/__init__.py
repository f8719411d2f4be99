"""People: who they are, what each role may do, and the trail of what they changed."""
