"""Long work. It runs outside transactions and is committed through actions."""
