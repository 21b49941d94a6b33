"""Dense columns, stable handles and the link to esper."""
