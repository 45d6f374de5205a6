// Exits with 0 if the other scripts can run here.
import "@modelcontextprotocol/client";
import "eventsource";

process.exit(Number.parseInt(process.versions.node) >= 22 ? 0 : 1);
