"""A thread's text: cleaned of pasting damage, split into code and prose, and made safe to repeat."""
