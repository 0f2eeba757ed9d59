"""What every layer shares: columns, errors and notices."""
