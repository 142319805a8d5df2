"""How often does a selection criterion pick the right model?"""
