"""The application: entry point, main window, pages and action handlers."""
