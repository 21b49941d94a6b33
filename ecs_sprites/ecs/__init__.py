"""Tables, fields, handles, the schedule and the link to esper. It names no plugin."""
