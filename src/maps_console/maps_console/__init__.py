"""The browser console: it shows a running survey, and opens any run in a folder."""
