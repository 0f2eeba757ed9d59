"""One self-describing definition per measure, and the parser of their names."""
