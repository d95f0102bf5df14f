"""Federated caching, transcoding and bitrate choice in clusters of edge nodes."""
