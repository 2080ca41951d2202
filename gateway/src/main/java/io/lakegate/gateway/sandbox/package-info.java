/** Works out what each tenant's workers may reach, and tells the operator where that sandbox is weak. */
package io.lakegate.gateway.sandbox;
