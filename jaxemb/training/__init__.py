"""Host loops that feed batches and thread the key and the state."""
