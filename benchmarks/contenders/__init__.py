"""One module for each library, written as its own expert would write it."""
