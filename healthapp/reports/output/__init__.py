"""A document as a PDF and as a workbook, and its charts as SVG."""
