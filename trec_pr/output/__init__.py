"""Text, tables, plots and the HTML page. They compute nothing."""
