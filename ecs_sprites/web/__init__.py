"""A game in a browser: the runtime that is made once, the site that is built with it, and the page's host."""
