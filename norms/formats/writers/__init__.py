"""Tables as bytes. Every writer yields its file piece by piece, so that memory does not grow with the table."""
