package io.firn.jackson;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes Jackson 2 or 3 write a {@code long}, a {@code Long}, or any array, collection, map or
 * optional of them as strings, since JavaScript rounds numbers of more than 53 bits. Both strings
 * and numbers are read.
 */
@Documented
@JacksonAnnotationsInside
@com.fasterxml.jackson.databind.annotation.JsonSerialize(using = ForJackson2.class)
@tools.jackson.databind.annotation.JsonSerialize(using = ForJackson3.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER, ElementType.ANNOTATION_TYPE})
public @interface IdAsString {}
