"""The company's documents: reading files, searching them and quoting them."""
