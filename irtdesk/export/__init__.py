"""Tables, figures and reports as files. Only the modules that draw import Qt."""
