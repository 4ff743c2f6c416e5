std = "lua54"
max_line_length = 120
files["lua/meta"] = { unused_args = false }
files["tests"] = { max_line_length = 200 }
