"""The document: data and analyses. No Qt."""
