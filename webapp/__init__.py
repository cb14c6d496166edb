"""The Textsift web app, its command line, and the engine that both use."""
