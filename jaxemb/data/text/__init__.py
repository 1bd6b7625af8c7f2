"""Users' files and Python objects, read as text or tables, and files written for them."""
