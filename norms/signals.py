from django.dispatch import Signal

# Sent with the project as its sender, inside the transaction that stores a file's entries.
entries_imported = Signal()
