from pydantic_settings import BaseSettings


class AzureSettings(BaseSettings):
    """A deployment on Azure."""
