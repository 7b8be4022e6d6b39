"""What pages and reports show: figures, tables and sentences, described without Qt and built in jobs."""
