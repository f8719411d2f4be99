"""One module for each kind of file. `files.FORMATS` lists them."""
