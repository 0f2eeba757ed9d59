"""Order and join once into a judged ranking, and the arithmetic on it. No I/O."""
