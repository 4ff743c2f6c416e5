-- The release. The Makefile reads it from here too.
return "1.1.0"
