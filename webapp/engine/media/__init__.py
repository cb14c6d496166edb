"""Opening and decoding pictures, PDFs and video."""
