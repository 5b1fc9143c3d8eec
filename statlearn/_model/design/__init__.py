"""The model matrix, and its products accumulated over blocks of rows."""
