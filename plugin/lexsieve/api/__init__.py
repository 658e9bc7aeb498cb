"""The public calls, each beside the class of its arguments.

A call imports its stages when it is called, so that its arguments can be listed without them.
"""
