"""The equations and checks that belong to the two shipped papers. Another paper needs none."""
