"""`python -m selrate` is the command line."""

from selrate.cli import main

main(prog_name="selrate")
