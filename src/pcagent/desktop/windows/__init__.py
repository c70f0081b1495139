"""The signed-in desktop of Windows 10 and 11."""
