"""The command line: thin fronts over the calls that Python users make."""
