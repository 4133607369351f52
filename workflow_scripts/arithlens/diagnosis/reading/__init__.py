"""Reading problems and replies as they are written, and the files and logs that hold them."""
