// @ts-nocheck
// Swagger UI, from the copy in django-ninja. With no validator, it asks no other site for anything.

const domNode = document.getElementById("reference");
SwaggerUIBundle({ domNode, url: domNode.dataset.url, validatorUrl: null, deepLinking: true, defaultModelsExpandDepth: 0 });
