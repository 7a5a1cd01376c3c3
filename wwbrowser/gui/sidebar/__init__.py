"""The sidebar of directories, albums, tags and saved searches."""
