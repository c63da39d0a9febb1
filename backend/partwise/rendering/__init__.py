"""The steps of Render: from a job file to items, and from each item to files."""
