"""Any screen that is served over VNC (RFC 6143)."""
