"""What the local page shows and does, as plain values and worker processes. `pcagent.ui` puts it on HTTP."""

# Every view's title ends so. It is how the recorder and the agent know the page's window.
TITLE = "· pcagent"
