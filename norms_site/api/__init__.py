"""The REST API. It calls the same actions and obeys the same roles as the pages."""
