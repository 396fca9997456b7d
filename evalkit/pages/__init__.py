"""One model of a page, and its forms as HTML, Markdown and plain text."""
