"""Bringing in what other products know.

`reading` turns files into text, JSON and Markdown blocks; `formats` turns those into items; `scan`
joins the two. All of that runs in the owner's own process, and `run` sends the items to the daemon.
"""
